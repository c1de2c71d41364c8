format:
  html:
    embed-resources: true
    html-math-method: mathml
execute:
  echo: false
  cache: true
  daemon: false

site_name: Spinner
theme:
  name: material
  font: false
  features: [navigation.prune]
markdown_extensions:
  - pymdownx.arithmatex:
      generic: true

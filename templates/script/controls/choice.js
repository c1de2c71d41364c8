// One of a few options, which links and menus name by their labels.

/** @type {import("./index.js").Control} */
export const choice = {
  value: (axis, index) => axis.options[index],
  text: (axis, index) => axis.labels[index],
  toLink: (axis, index) => axis.labels[index],
  fromLink: (axis, text) => axis.labels.indexOf(text),
  input: "select",
  read: (input, axis) => axis.labels.indexOf(input.value),
  show(input, axis, index) {
    input.value = axis.labels[index];
  },
};

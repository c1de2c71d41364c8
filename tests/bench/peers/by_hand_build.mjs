// Builds the hand-written page: Markdown, MathML from KaTeX, and one bundled script.
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";
import katex from "katex";
import markdownIt from "markdown-it";
import texmath from "markdown-it-texmath";

const SLIDERS = [
  ["eta", 0.02, 0.4, 0.01, 0.12],
  ["target", 1, 30, 1, 8],
  ["start", 1, 60, 1, 30],
  ["steps", 1, 60, 1, 24],
].map(
  ([name, min, max, step, value]) =>
    `<label>${name} <input type=range min=${min} max=${max} step=${step} value=${value}></label>`,
);
const reader = markdownIt().use(texmath, { engine: katex, katexOptions: { output: "mathml" } });
const options = { entryPoints: ["by_hand.js"], bundle: true, minify: true, write: false };
const parts = [
  "<!doctype html><meta charset=utf-8>",
  reader.render(readFileSync("prose.md", "utf8")),
  `<form>${SLIDERS.join("")}</form><figure></figure>`,
  `<script>${buildSync(options).outputFiles[0].text}</script>`,
];
writeFileSync("index.html", parts.join(""));

// Builds the theme that ships in the package, from templates/ and the npm dependencies.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const theme = "generator/explorable/default_theme";
rmSync(theme, { recursive: true, force: true });
mkdirSync(`${theme}/engine`, { recursive: true });
cpSync("node_modules/katex/dist/katex.min.js", `${theme}/engine/katex.js`);

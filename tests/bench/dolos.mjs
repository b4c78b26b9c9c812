// node dolos.mjs FOLDER OPTIONS FILE...: Dolos's similarity of each pair, as JSON. Its library is installed in FOLDER.
import { basename, resolve } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, options, ...files] = process.argv.slice(2);
const { Dolos } = await import(pathToFileURL(resolve(folder, "node_modules/@dodona/dolos-lib/dist/index.js")));
const report = await new Dolos({ language: "python", ...JSON.parse(options) }).analyzePaths(files);
const id = (file) => basename(file.path, ".py");
console.log(JSON.stringify(report.allPairs().map((pair) => [id(pair.leftFile), id(pair.rightFile), pair.similarity])));

// Run precompile.py in the Pyodide that lies in the working folder, on that folder's archives.

import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { loadPyodide } = await import(pathToFileURL("pyodide.mjs"));
const pyodide = await loadPyodide();
pyodide.runPython(readFileSync(new URL("precompile.py", import.meta.url), "utf8"));

for (const archive of ["python_stdlib.zip", "numpy.zip"]) {
  pyodide.FS.writeFile(archive, readFileSync(archive));
  pyodide.runPython(`precompile(Path("${archive}"))`);
  writeFileSync(archive, pyodide.FS.readFile(archive));
}

// The worker in which Python runs, so that the page stays alive whatever the reader's code does.

const MOST_BYTES = 2 ** 30; // past this, Python raises MemoryError
const TICK_MILLISECONDS = 100;
const SIGINT = 2;

let handle = null; // `handle` of python/jobs.py
let isBloated = false; // WebAssembly never gives memory back: only a new worker does

onmessage = async ({ data: { job, details, runtime, bytes } }) => {
  try {
    handle ??= await start(runtime, bytes);
  } catch (error) {
    postMessage({ kind: "unavailable", reason: lastLine(error) });
    return;
  }
  postMessage({ kind: "running" });
  try {
    const result = JSON.parse(handle(job, JSON.stringify(details)));
    postMessage({ kind: "done", result, isBloated });
  } catch (error) {
    postMessage({ kind: "crashed", reason: lastLine(error) });
  }
};

function lastLine(error) {
  return String(error?.message ?? error).trim().split("\n").at(-1);
}

async function start(runtime, bytes) {
  limitMemory();
  const failure = watchDownloads(bytes);
  const { loadPyodide } = await import(`${runtime}pyodide.mjs`);
  const archives = [`${runtime}numpy.zip`, new URL("course.zip", import.meta.url)];
  const loading = Promise.all([loadPyodide({ indexURL: runtime }), ...archives.map(download)]);
  const [pyodide, numpy, course] = await Promise.race([loading, failure]);

  pyodide.unpackArchive(numpy, "zip", { extractDir: pyodide.sitePackages });
  pyodide.unpackArchive(course, "zip");
  pyodide.setStdin({ error: true });
  pyodide.registerJsModule("page", { send: (message) => postMessage(JSON.parse(message)) });
  const jobs = pyodide.pyimport("forestcourse.website.inpage.python.jobs");
  pyodide.setInterruptBuffer(ticker());
  return jobs.handle;
}

async function download(address) {
  return (await fetch(address)).arrayBuffer();
}

/** Report the share of `total` bytes that has come. The promise rejects if a download fails. */
function watchDownloads(total) {
  const plainFetch = fetch;
  let received = 0;
  const count = async (response) => {
    if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
    const reader = response.clone().body.getReader();
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      received += chunk.value.length;
      postMessage({ kind: "loading", share: Math.min(1, received / total) });
    }
  };
  postMessage({ kind: "loading", share: 0 });
  // Pyodide reports no progress, and waits for ever for a file that does not come.
  return new Promise((_, reject) => {
    self.fetch = (...request) => {
      const response = plainFetch(...request);
      response.then(count).catch(reject);
      return response;
    };
  });
}

function limitMemory() {
  const grow = WebAssembly.Memory.prototype.grow;
  WebAssembly.Memory.prototype.grow = function (pages) {
    const wanted = this.buffer.byteLength + pages * 2 ** 16;
    isBloated ||= wanted > MOST_BYTES / 2;
    if (wanted > MOST_BYTES) throw new RangeError("out of memory");
    return grow.call(this, pages);
  };
}

/**
 * Python polls entry 0 of this for a signal. Another thread would write it, but that needs headers
 * which static hosts cannot set. So it signals by the clock, and python/limits.py does the rest.
 */
function ticker() {
  let next = 0;
  return {
    get 0() {
      const now = Date.now();
      if (now < next) return 0;
      next = now + TICK_MILLISECONDS;
      return SIGINT;
    },
    set 0(_) {},
  };
}

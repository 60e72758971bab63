// The page's side of Python: start the worker when first needed, give it one job at a time, and
// end it when it cannot stop by itself.

import { settings } from "./settings.js";

const GRACE_SECONDS = 3; // for Python to report a time-out itself, with the line
const OUT_OF_TIME = "Your code ran for too long and was stopped. Does every loop end?";

/** A job that ended without a result. The message is for the reader. */
export class Halted extends Error {}
export class Cancelled extends Halted {}

let worker = null;
let queue = Promise.resolve();

/**
 * Call a function of python/jobs.py, and resolve to its result.
 * `watcher` has an AbortSignal `signal`, and hears of `loading(share)`, `running()`, `print(text)`.
 */
export function callPython(job, details, watcher) {
  const turn = queue.then(() => call(job, details, watcher));
  queue = turn.catch(() => {});
  const cancelled = new Promise((_, reject) => {
    watcher.signal.addEventListener("abort", () => reject(new Cancelled("Stopped.")));
  });
  return Promise.race([turn, cancelled]);
}

function call(job, details, watcher) {
  if (watcher.signal.aborted) throw new Cancelled("Stopped.");
  worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });

  return new Promise((resolve, reject) => {
    let timer = null;
    const finish = ({ keepWorker }) => {
      clearTimeout(timer);
      watcher.signal.removeEventListener("abort", cancel);
      if (keepWorker) return;
      worker.onmessage = null;
      worker.onerror = null;
      worker.terminate();
      worker = null;
    };
    const halt = (error) => {
      finish({ keepWorker: false });
      reject(error);
    };
    const cancel = () => halt(new Cancelled("Stopped."));

    const handlers = {
      loading: ({ share }) => watcher.loading(share),
      running: () => watcher.running(),
      print: ({ text }) => watcher.print(text),
      allow({ seconds, where }) {
        clearTimeout(timer);
        const message = where ? `${OUT_OF_TIME} It was running ${where}.` : OUT_OF_TIME;
        timer = setTimeout(() => halt(new Halted(message)), 1000 * (seconds + GRACE_SECONDS));
      },
      done({ result, isBloated }) {
        finish({ keepWorker: !isBloated });
        resolve(result);
      },
      crashed: ({ reason }) => halt(new Halted(crashed(reason))),
      unavailable: ({ reason }) => halt(new Cancelled(unavailable(reason))),
    };
    worker.onmessage = ({ data }) => handlers[data.kind](data);
    worker.onerror = (event) => {
      event.preventDefault();
      handlers.unavailable({ reason: event.message ?? "a file is missing" });
    };
    watcher.signal.addEventListener("abort", cancel);

    const runtime = new URL(`${settings.runtime.address}/python/`, location).href;
    worker.postMessage({ job, details, runtime, bytes: settings.runtime.bytes });
  });
}

function crashed(reason) {
  return `Python crashed (${reason}). Does every recursion end? Your work is safe.`;
}

function unavailable(reason) {
  return `Python could not be loaded (${reason}). Check your connection, and reload the page.`;
}

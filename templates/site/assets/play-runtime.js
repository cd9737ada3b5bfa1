// Python for the playground: fetching the runtime, and the worker that runs it.
"use strict";

// Why a request got no answer. `kind` is "runtime", "stuck", "crashed" or "stopped".
class PythonFailure extends Error {
  constructor(kind, message = "") {
    super(message);
    this.kind = kind;
  }
}

// `onLoading` hears of the bytes fetched so far, and then of null while Python starts.
function connectPython({ runtime, engine, clock }, onLoading) {
  const GRACE_SECONDS = 5; // for Python to stop a late bot itself, which also finds the line
  const STALL_SECONDS = 30;
  const START_SECONDS = 120;
  const POLICY = "default-src 'none'; script-src blob: 'wasm-unsafe-eval'; worker-src data:";
  let loaded = null; // the files, which outlast a worker
  let worker = null;
  let fail = null; // the request under way
  let queue = Promise.resolve();

  async function download() {
    const abandon = new AbortController();
    let [bytes, stall] = [0, null];
    const progress = () => {
      onLoading(bytes);
      clearTimeout(stall);
      stall = setTimeout(() => abandon.abort(new Error("It stopped answering.")), 1000 * STALL_SECONDS);
    };
    async function get(name) {
      const response = await fetch(runtime.address + name, { signal: abandon.signal });
      if (!response.ok) throw new Error(`${name} gave the status ${response.status}.`);
      const counter = new TransformStream({
        transform(chunk, stream) {
          bytes += chunk.length;
          if (!abandon.signal.aborted) progress();
          stream.enqueue(chunk);
        },
      });
      return [name, await new Response(response.body.pipeThrough(counter)).arrayBuffer()];
    }
    async function getMsgspec() {
      const { info, packages } = JSON.parse(new TextDecoder().decode((await get(runtime.lock))[1]));
      return [{ info, packages: { msgspec: packages.msgspec } }, await get(packages.msgspec.file_name)];
    }
    const script = new Promise((onload, reject) => {
      const onerror = () => reject(new Error(`${engine} is missing.`));
      document.head.append(Object.assign(document.createElement("script"), { src: engine, onload, onerror }));
    });
    progress();
    try {
      const [, [lock, wheel], ...core] = await Promise.all([script, getMsgspec(), ...runtime.core.map(get)]);
      return { lock, runtime: Object.fromEntries([wheel, ...core]), files: window.playEngine.files };
    } catch (error) {
      throw new PythonFailure("runtime", (abandon.signal.reason ?? error).message);
    } finally {
      abandon.abort();
      clearTimeout(stall);
    }
  }

  // A worker from a data: address has an origin of its own, and so no cookies or storage of ours. It takes the
  // policy of the document that makes it, so an empty frame makes it, whose policy allows no request at all.
  function makeWorker() {
    const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { hidden: true }));
    const meta = Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content: POLICY });
    frame.contentDocument.head.append(meta);
    const address = `data:text/javascript,${encodeURIComponent(window.playEngine.worker)}`;
    return Object.assign(new frame.contentWindow.Worker(address, { type: "module" }), { frame });
  }

  function end(failure) {
    worker?.terminate();
    worker?.frame.remove();
    worker = null;
    fail?.(failure);
  }

  // The worker runs the reader's code, so what it says is only ever shown as text.
  function exchange(message, seconds) {
    let watchdog;
    const watch = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => end(new PythonFailure("stuck", "It did not answer.")), 1000 * seconds);
    };
    return new Promise((resolve, reject) => {
      fail = reject;
      worker.onerror = (event) => end(new PythonFailure("crashed", event.message ?? "The browser refused its worker."));
      worker.onmessage = ({ data }) => {
        if (data?.isAlive) watch();
        else if (typeof data?.answer === "string") resolve(data.answer);
        else if (data?.crashed) end(new PythonFailure("crashed", String(data.crashed)));
      };
      worker.postMessage(message);
      watch();
    }).finally(() => {
      clearTimeout(watchdog);
      fail = null;
      if (worker) worker.onmessage = null;
    });
  }

  async function start() {
    loaded ??= await download();
    onLoading(null);
    try {
      worker = makeWorker();
      await exchange(loaded, START_SECONDS);
    } catch (error) {
      end();
      if (error.kind === "stopped") throw error;
      loaded = null;
      throw new PythonFailure("runtime", error.message);
    }
  }

  async function send(request) {
    if (!worker) await start();
    return JSON.parse(await exchange(JSON.stringify(request), clock.patience + GRACE_SECONDS));
  }

  return {
    // Requests are answered in order. Throws a PythonFailure.
    ask(request) {
      const answer = queue.then(() => send(request));
      queue = answer.catch(() => {});
      return answer;
    },
    // End the worker, whatever it is doing. The next request starts another.
    stop: () => end(new PythonFailure("stopped")),
  };
}

// The playground's worker. It has no network, so its first message holds the bytes of every file.
// Each later message is a request for arena/site/playground/requests.py.

const HOME = "https://runtime.invalid/"; // only a name: nothing is fetched
const LIBRARY = "/engine";
const [SIGINT, TICK_MS] = [2, 100];

const importBytes = (bytes) => import(URL.createObjectURL(new Blob([bytes], { type: "text/javascript" })));

async function start({ runtime, lock, files }) {
  self.fetch = async (address) => {
    const bytes = runtime[String(address).split("/").pop()];
    if (!bytes) throw new TypeError("The playground has no network");
    return new Response(bytes, { headers: { "Content-Type": "application/wasm" } });
  };
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(
    ["pyodide.mjs", "pyodide.asm.mjs"].map((name) => importBytes(runtime[name])),
  );
  // Pyodide only logs a failure to compile, and would then never answer.
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = (...given) =>
    instantiate(...given).catch((error) => {
      postMessage({ crashed: String(error) });
      throw error;
    });
  const pyodide = await loadPyodide({
    indexURL: HOME,
    packageBaseUrl: HOME,
    lockFileContents: lock,
    createPyodideModule,
    packages: ["msgspec"],
    stdin: () => null,
    stdout: () => {},
  });
  for (const [path, text] of Object.entries(files)) {
    pyodide.FS.mkdirTree(`${LIBRARY}/${path.replace(/\/[^/]*$/, "")}`);
    pyodide.FS.writeFile(`${LIBRARY}/${path}`, text);
  }
  pyodide.runPython(`import sys; sys.dont_write_bytecode = True; sys.path.insert(0, "${LIBRARY}")`);
  const answer = pyodide.pyimport("arena.site.playground.requests").start(() => void postMessage({ isAlive: true }));

  // Python looks at this as it runs, for a signal. It is meant to be memory that the page shares, which a static
  // host cannot allow; a clock does as well.
  let [looks, due] = [0, 0];
  pyodide.setInterruptBuffer({
    get 0() {
      if (++looks % 16 || Date.now() < due) return 0;
      due = Date.now() + TICK_MS;
      return SIGINT;
    },
    set 0(_) {},
  });
  return answer;
}

let answer;
self.onmessage = async ({ data }) => {
  try {
    if (answer) return postMessage({ answer: answer(data) });
    answer = await start(data);
    postMessage({ answer: "{}" });
  } catch (error) {
    postMessage({ crashed: String(error?.message ?? error) });
  }
};

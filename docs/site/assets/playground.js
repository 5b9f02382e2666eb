// @ts-check
// The playground. Its engine is the docs server, or WebAssembly in a worker, which can be stopped.
"use strict";
{
  /** @typedef {{ rules: string, mir: string, features: string, fast: boolean, files: Record<string, string> | null }} Input */
  /** @typedef {{ failed: boolean, messages: string, selected?: string, explanation?: string }} Output */

  /** @type {{ server?: string, runtime?: string, wasm?: string, problem?: string }} */
  const engine = Reflect.get(window, "tblgenEngine");
  /** @type {(Input & { name: string })[]} */
  const examples = Reflect.get(window, "tblgenExamples");

  const maxRequest = 1 << 20;
  const wasmLimit = 30000; // in milliseconds; WebAssembly is several times slower than the server

  /** @param {string} id */
  const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  /** @param {string} id */
  const field = (id) => /** @type {HTMLTextAreaElement} */ (part(id));
  const example = /** @type {HTMLSelectElement} */ (part("example"));

  /** The worker's own code. It gets the module first, and then requests. */
  const workerMain = () => {
    /** @type {Promise<void> | undefined} */
    let started;
    /** @param {string} packed */
    const start = async (packed) => {
      const go = new (Reflect.get(self, "Go"))();
      const bytes = Uint8Array.from(atob(packed), (c) => c.charCodeAt(0));
      const module = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
      go.run((await WebAssembly.instantiate(module, go.importObject)).instance);
    };
    self.onmessage = async (/** @type {MessageEvent<string>} */ event) => {
      if (!started) return void (started = start(event.data));
      try {
        await started;
        self.postMessage({ answer: Reflect.get(self, "tblgenAnswer")(event.data) });
      } catch (error) {
        self.postMessage({ error: String(error) });
      }
    };
  };

  /** @type {Worker | undefined} */
  let worker;

  /**
   * @param {string} request
   * @returns {Promise<Output>}
   */
  const askWorker = (request) =>
    new Promise((resolve, reject) => {
      if (!worker) {
        worker = new Worker(URL.createObjectURL(new Blob([`${engine.runtime}\n;(${workerMain})();`], { type: "text/javascript" })));
        worker.postMessage(engine.wasm);
      }
      /** @param {string} why */
      const stop = (why) => {
        clearTimeout(timer);
        worker?.terminate();
        worker = undefined;
        reject(new Error(why));
      };
      const timer = setTimeout(stop, wasmLimit, `this took more than ${wasmLimit / 1000}s, and was stopped; tblgen check has no such limit`);
      worker.onerror = (event) => stop(event.message);
      worker.onmessage = (/** @type {MessageEvent<{ answer?: string, error?: string }>} */ { data }) => {
        if (!data.answer) return stop(data.error ?? "the playground ran out of memory");
        clearTimeout(timer);
        resolve(JSON.parse(data.answer));
      };
      worker.postMessage(request);
    });

  /**
   * @param {string} request
   * @returns {Promise<Output>}
   */
  const ask = async (request) => {
    if (new Blob([request]).size > maxRequest) throw new Error(`the rules and the MIR can have at most ${maxRequest >> 10} KiB together`);
    if (engine.wasm) return askWorker(request);
    if (!engine.server) throw new Error(`${engine.problem}\nRun "tblgen docs --serve", or build the site where Go is installed.`);
    const response = await fetch(engine.server, { method: "POST", headers: { "Content-Type": "application/json" }, body: request });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  };

  /**
   * Makes a link that puts the caret at a position such as "target.toml:3:7".
   * @param {string} position
   * @returns {HTMLElement}
   */
  const jump = (position) => {
    const [file, line, column] = position.split(":");
    const editor = field(file === "input.mir" ? "mir" : "rules");
    const link = Object.assign(document.createElement("a"), { href: "#" + editor.id, textContent: position });
    link.onclick = (event) => {
      event.preventDefault();
      const lines = editor.value.split("\n");
      const before = [...lines.slice(0, Number(line) - 1), [...(lines[Number(line) - 1] ?? "")].slice(0, Number(column) - 1).join("")].join("\n");
      editor.focus();
      editor.setSelectionRange(before.length, before.length);
      editor.scrollTop = ((Number(line) - 3) * editor.scrollHeight) / lines.length;
    };
    return link;
  };

  /** @param {Output} output */
  const show = (output) => {
    const pieces = output.messages.split(/^((?:target\.toml|input\.mir):\d+:\d+)/m);
    part("messages").replaceChildren(...pieces.map((piece, i) => (i % 2 ? jump(piece) : piece)));
    part("messages").hidden = output.messages === "";
    part("messages").classList.toggle("failed", output.failed);
    part("selected").textContent = output.selected ?? "";
    part("explanation").textContent = output.explanation ?? "";
    part("state").textContent = output.failed ? "Failed" : output.selected ? "Selected" : "The rules have no error; add some MIR";
  };

  /** @returns {Input} */
  const typed = () => ({
    rules: field("rules").value,
    mir: field("mir").value,
    features: field("features").value,
    fast: field("regbank").value === "fast",
    files: examples[example.selectedIndex].files,
  });

  /** @param {Input} input */
  const fill = (input) => {
    field("rules").value = input.rules;
    field("mir").value = input.mir;
    field("features").value = input.features;
    field("regbank").value = input.fast ? "fast" : "greedy";
  };

  // One request runs at a time. What was typed meanwhile goes next, and only its answer is shown.
  let running = false;
  const run = async () => {
    part("state").textContent = "Running…";
    if (running) return;
    running = true;
    for (let request = ""; running; ) {
      request = JSON.stringify(typed());
      const output = await ask(request).catch((/** @type {Error} */ error) => ({ failed: true, messages: error.message }));
      running = request !== JSON.stringify(typed());
      if (!running) show(output);
    }
  };

  // What was typed outlives a reload, which the server causes whenever a target changes.
  const remember = () => {
    try {
      sessionStorage.setItem("tblgen-playground", JSON.stringify({ ...typed(), files: null, name: example.value }));
    } catch {
      // It is then lost with the page.
    }
  };

  example.append(...examples.map((e) => new Option(e.name)));
  fill(examples[0]);
  try {
    /** @type {(Input & { name: string }) | null} */
    const kept = JSON.parse(sessionStorage.getItem("tblgen-playground") ?? "null");
    if (kept) {
      example.selectedIndex = Math.max(0, examples.findIndex((e) => e.name === kept.name));
      fill(kept);
    }
  } catch {
    // The first example stays.
  }

  let pause = 0;
  document.querySelector(".playground")?.addEventListener("input", (event) => {
    if (event.target === example) fill(examples[example.selectedIndex]);
    remember();
    part("state").textContent = "Running…";
    clearTimeout(pause);
    pause = setTimeout(run, 400);
  });
  part("run").addEventListener("click", run);
  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  });
  run();
}

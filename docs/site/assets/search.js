// @ts-check
// Search. The index is a script, since a page on file:// cannot fetch, and is loaded when it is first wanted.
"use strict";
{
  /** @typedef {{ title: string, kind: string, url: string, text: string, name: string, all: string }} Entry */

  const mostResults = 40;
  const root = document.documentElement.dataset.root ?? "";
  const input = /** @type {HTMLInputElement} */ (document.getElementById("search"));
  const results = /** @type {HTMLElement} */ (document.getElementById("search_results"));
  let chosen = 0;

  /** @type {Promise<Entry[]> | undefined} */
  let loading;

  /** @returns {Promise<Entry[]>} */
  const index = () =>
    (loading ??= new Promise((resolve) => {
      const script = document.createElement("script");
      script.src = root + "assets/search-index.js";
      script.onload = script.onerror = () => {
        /** @type {[string, string, string, string][]} */
        const rows = Reflect.get(window, "tblgenIndex") ?? [];
        resolve(rows.map(([title, kind, url, text]) => ({ title, kind, url, text, name: title.toLowerCase(), all: `${title} ${kind} ${text}`.toLowerCase() })));
      };
      document.head.append(script);
    }));

  /**
   * Says how well an entry that holds every word fits. Names count most, and the target being read a little.
   * @param {Entry} entry
   * @param {string} query
   * @param {string[]} words
   * @returns {number}
   */
  const score = (entry, query, words) => {
    const name = entry.name.replace(/\(.*\)$/, "");
    let points = entry.title === input.value.trim() ? 110 : name === query ? 100 : name.startsWith(query) ? 50 : name.includes(query) ? 30 : entry.all.includes(query) ? 8 : 0;
    for (const word of words) points += name === word ? 25 : name.includes(word) ? 10 : entry.kind.toLowerCase().split(" ").includes(word) ? 6 : 0;
    const folder = entry.url.includes("/") ? entry.url.split("/")[0] : "";
    if (folder ? location.pathname.split("/").at(-2) === folder : root === "") points += 3;
    return points + (entry.kind.endsWith(" instruction") ? 1 : 0) - name.length / 100;
  };

  /**
   * @param {string} tag
   * @param {string} text
   * @returns {HTMLElement}
   */
  const element = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });

  /**
   * @param {Entry} entry
   * @param {string[]} words
   * @returns {string} the entry's text from shortly before the first word that its name lacks
   */
  const snippet = (entry, words) => {
    const word = words.find((w) => !entry.name.includes(w));
    const start = Math.max(0, word ? entry.text.toLowerCase().indexOf(word) - 30 : 0);
    return (start ? "…" : "") + entry.text.slice(start, start + 160);
  };

  /** @param {boolean} open */
  const show = (open) => {
    results.hidden = !open;
    input.setAttribute("aria-expanded", String(open));
  };

  /** @param {number} n */
  const choose = (n) => {
    const links = results.querySelectorAll("a");
    chosen = (n + links.length) % links.length || 0;
    links.forEach((link, i) => link.setAttribute("aria-selected", String(i === chosen)));
    input.setAttribute("aria-activedescendant", links[chosen]?.id ?? "");
    links[chosen]?.scrollIntoView({ block: "nearest" });
  };

  const search = async () => {
    const entries = await index();
    const words = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found = entries
      .filter((entry) => words.length > 0 && words.every((word) => entry.all.includes(word)))
      .map((entry) => ({ entry, points: score(entry, words.join(" "), words) }))
      .sort((a, b) => b.points - a.points);
    results.replaceChildren(
      ...found.slice(0, mostResults).map(({ entry }, i) => {
        const link = Object.assign(document.createElement("a"), { href: root + entry.url, id: "result-" + i, role: "option", tabIndex: -1 });
        link.append(element("strong", entry.title), element("small", entry.kind), element("span", snippet(entry, words)));
        return link;
      }),
    );
    if (found.length === 0) results.append(element("p", "Nothing has all of these words."));
    if (found.length > mostResults) results.append(element("p", `${found.length - mostResults} more; add a word to narrow them.`));
    show(words.length > 0 && document.activeElement === input);
    choose(0);
  };

  // Some keyboards and drivers type the slash even though its key press was taken.
  input.addEventListener("beforeinput", (event) => event.data === "/" && input.selectionStart === 0 && event.preventDefault());

  let searching = Promise.resolve();
  for (const kind of ["focus", "input"]) input.addEventListener(kind, () => (searching = search()));
  input.addEventListener("blur", () => show(false));
  results.addEventListener("mousedown", (event) => event.preventDefault()); // which would blur before the click
  results.addEventListener("click", () => input.blur());

  input.addEventListener("keydown", async (event) => {
    if (event.isComposing || !["ArrowDown", "ArrowUp", "Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") return input.blur();
    await searching; // a quick typist can be ahead of the index
    if (event.key === "Enter") results.querySelectorAll("a")[chosen]?.click();
    else choose(chosen + (event.key === "ArrowDown" ? 1 : -1));
  });

  document.addEventListener("keydown", (event) => {
    const typing = event.target instanceof Element && event.target.matches("input, textarea, select");
    const command = event.ctrlKey || event.metaKey;
    if (command ? event.key === "k" : event.key === "/" && !typing) {
      event.preventDefault();
      input.focus();
      input.select();
    }
  });
}

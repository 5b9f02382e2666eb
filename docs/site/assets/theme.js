// @ts-check
// The buttons of the frame. This runs before the page is drawn, so that a chosen theme does not flash.
"use strict";
{
  const root = document.documentElement;
  try {
    root.dataset.theme = localStorage.getItem("tblgen-theme") ?? "";
  } catch {
    // Without storage, the theme is the system's.
  }

  /** @type {Record<string, (button: HTMLElement) => void>} */
  const actions = {
    theme() {
      const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      root.dataset.theme = dark ? "light" : "dark";
      try {
        localStorage.setItem("tblgen-theme", root.dataset.theme);
      } catch {
        // It then lasts for this page.
      }
    },
    menu(button) {
      button.setAttribute("aria-expanded", String(document.getElementById("nav")?.classList.toggle("open")));
    },
    unfold(button) {
      const open = button.textContent === "Open all";
      document.querySelectorAll(".branches details").forEach((branch) => branch.toggleAttribute("open", open));
      button.textContent = open ? "Close all" : "Open all";
    },
  };

  document.addEventListener("click", (event) => {
    const button = event.target instanceof Element && event.target.closest("button");
    if (button && Object.hasOwn(actions, button.id)) actions[button.id](button);
  });
}

// @ts-check
// The server adds this to each page. It reloads the page when the site is rebuilt, and shows a target's errors.
"use strict";
{
  const version = document.currentScript?.dataset.version;
  const errors = Object.assign(document.createElement("pre"), { id: "errors", role: "alert", hidden: true });
  document.body.append(errors);

  /** @param {number} wait how long to wait if the server does not answer, in milliseconds */
  const poll = async (wait) => {
    try {
      /** @type {{ version: string, errors: string }} */
      const status = await (await fetch("/status")).json();
      if (status.version !== version) return location.reload();
      const text = "A target has errors, so this is the last good site.\n\n" + status.errors;
      if (errors.textContent !== text) errors.textContent = text;
      errors.hidden = status.errors === "";
      setTimeout(poll, 700, 2000);
    } catch {
      setTimeout(poll, wait, Math.min(2 * wait, 30000));
    }
  };
  poll(2000);
}

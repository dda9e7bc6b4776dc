// Copies the query in another form, and downloads its rows.

import { byId, element } from "./elements.js";
import { report } from "./query.js";
import { ask, send } from "./requests.js";
import { on, state } from "./state.js";

const copiers = document.querySelectorAll("[data-copy]");
const downloaders = document.querySelectorAll("[data-download]");

function offer(isReady) {
  for (const button of [...copiers, ...downloaders]) button.disabled = !(isReady || (button.dataset.copy === "query" && state.text));
}

/** The text takes a scan, and the clipboard may be written only during the click, so it is given a promise. */
async function copy(button, label) {
  report(null);
  button.ariaBusy = true;
  const form = button.dataset.copy;
  // The query can still be rescued once the server has stopped.
  const asItIs = problem => (form === "query" ? { text: `${byId("use").textContent}\n${state.text}\n` } : Promise.reject(problem));
  const file = ask("copy", { text: state.text, form })
    .catch(asItIs)
    .then(({ text, reason }) => (text ? new Blob([text], { type: "text/plain" }) : Promise.reject(new Error(reason))))
    .finally(() => (button.ariaBusy = false));
  await Promise.all([file, navigator.clipboard.write([new ClipboardItem({ "text/plain": file })])]);
  button.style.minWidth = `${button.offsetWidth}px`;
  button.textContent = "✓";
  setTimeout(() => (button.textContent = label), 1000);
}

async function download(button) {
  const format = button.dataset.download;
  button.ariaBusy = true;
  const file = await send("download", { text: state.text, format })
    .then(response => response.blob())
    .finally(() => (button.ariaBusy = false));
  const href = URL.createObjectURL(file);
  element("a", { href, download: `rows.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

for (const button of copiers) {
  const label = button.textContent;
  button.onclick = () => copy(button, label).catch(report);
}
for (const button of downloaders) button.onclick = () => download(button).catch(report);
on("stale", () => [...copiers, ...downloaders].forEach(button => (button.disabled = true)));
on("spread", offer);

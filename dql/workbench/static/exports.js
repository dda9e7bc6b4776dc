// Copies the query in another form, and downloads its rows.

import { element } from "./elements.js";
import { report } from "./query.js";
import { send } from "./requests.js";
import { on, state } from "./state.js";

const copiers = document.querySelectorAll("[data-copy]");
const downloaders = document.querySelectorAll("[data-download]");
let copies = {};

function offer(spread) {
  copies = spread?.copies ?? {};
  for (const button of copiers) {
    const { text, reason } = copies[button.dataset.copy] ?? {};
    Object.assign(button, { disabled: !text, title: text ?? reason ?? "" });
  }
  for (const button of downloaders) button.disabled = !spread;
}

async function copy(button, label) {
  await navigator.clipboard.writeText(copies[button.dataset.copy].text);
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
on("stale", () => offer(null));
on("spread", offer);

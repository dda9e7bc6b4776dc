// Starts the parts, and hands keys and picks to the right one.

import { showCorpus, stepPage } from "./documents.js";
import { byId } from "./elements.js";
import * as essence from "./essence.js";
import "./exports.js";
import { isOnShow } from "./page.js";
import { report } from "./query.js";
import * as record from "./record.js";
import { ask } from "./requests.js";
import "./rows.js";
import * as selectors from "./selectors.js";
import { on, openPage } from "./state.js";

const tools = { selectors, essence, record };
const tool = () => tools[document.querySelector("[name=tool]:checked").value];

function key(event) {
  const isTyping = event.target.ownerDocument === document && event.target.matches("textarea, input:not([type=checkbox])");
  if (isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  const action = { ArrowLeft: () => stepPage(-1), ArrowRight: () => stepPage(1), "/": () => byId("query").focus() }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

async function start() {
  const { use, names } = await ask("corpus");
  byId("use").textContent = `${use};`;
  showCorpus(names);
  openPage(names[0]);
  while ((await ask("status")).isIndexing) {
    byId("indexing").hidden = false;
    await new Promise(resolve => setTimeout(resolve, 1000));
  }
  byId("indexing").hidden = true;
}

byId("tools").onchange = () => {
  for (const [name, each] of Object.entries(tools)) byId(name).hidden = each !== tool();
  tool().open?.();
};
document.onkeydown = key;
on("key", key);
on("pick", picked => isOnShow() && tool().pick(picked));
start().catch(report);

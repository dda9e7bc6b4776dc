// Keeps a tool's query in step with its examples, however those came to change: by a click, an undo or a reload.

import { button, explanation } from "./elements.js";
import { newestOnly } from "./requests.js";
import { on } from "./state.js";
import { amend, change, withText, work } from "./work.js";

/** `examples` gives all that the query depends on, or null. `learn` asks the server, and gives the answer and the tool's
 * new parts. What goes wrong is put in `box`. */
export function teach(tool, box, examples, learn) {
  let asked = null;
  const afresh = () => change({ ...withText(tool, ""), [tool]: { ...work[tool], learntFrom: "" } });
  const run = newestOnly(problem =>
    box.replaceChildren(explanation(problem), button("Write the query afresh", afresh)),
  );
  on("work", () => {
    const given = examples();
    const learntFrom = given && JSON.stringify(given);
    const text = work.texts[tool] ?? "";
    const due = learntFrom === work[tool].learntFrom ? null : JSON.stringify([learntFrom, text]);
    if (due === asked) return;
    asked = due;
    box.replaceChildren();
    run(async ask => {
      if (!due) return;
      const [answer, parts] = await learn(ask, { text, written: work[tool].written });
      amend({ ...withText(tool, answer.text), [tool]: { ...work[tool], ...parts, written: answer.written, learntFrom } });
    });
  });
}

import { init } from "picosampler/full";
import { loadTiny } from "./models/tiny.js";
import { Page } from "./page.js";
import { messageOf } from "./problem.js";
import { byId } from "./views/dom.js";

// The settings fill the fields. After a reload, the browser must not put its own memory over them.
for (const field of document.querySelectorAll("input, select, textarea")) {
  field.setAttribute("autocomplete", "off");
}

try {
  const [tiny] = await Promise.all([loadTiny(), init()]);
  new Page(tiny).open();
} catch (error) {
  byId("notice").textContent = `The playground cannot start. ${messageOf(error)}`;
}

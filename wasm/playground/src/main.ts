import { init } from "picosampler";
import { loadTiny } from "./models/tiny.js";
import { Page } from "./page.js";
import { messageOf } from "./settings.js";
import { byId } from "./views/dom.js";

try {
  const [tiny] = await Promise.all([loadTiny(), init()]);
  new Page(tiny).open();
} catch (error) {
  byId("notice").textContent = `The playground cannot start. ${messageOf(error)}`;
}

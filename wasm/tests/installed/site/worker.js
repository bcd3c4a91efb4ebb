import * as picosampler from "./node_modules/picosampler/index.js";
import { tokens } from "./tokens.js";

tokens(picosampler).then(postMessage, reportError);

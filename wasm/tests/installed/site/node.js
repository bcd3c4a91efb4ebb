import * as picosampler from "picosampler";
import { tokens } from "./tokens.js";

console.log(await tokens(picosampler));

export { Code } from "../../../model/syntax.ts";

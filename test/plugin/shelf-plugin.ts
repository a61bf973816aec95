import { main } from "../../src/plugin/main.ts";
import { shelf } from "./shelf.ts";

void main(shelf);

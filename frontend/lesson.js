import { startChat } from "./chat.js";
import { keepDraft } from "./draft.js";
import { createEditor } from "./editor.js";
import { startPanes } from "./panes.js";
import { startResults } from "./results.js";

const form = document.querySelector("#program");
const editor = createEditor(form.elements.code);

startPanes();
keepDraft(form, editor);
startResults(form, editor);
startChat(form);

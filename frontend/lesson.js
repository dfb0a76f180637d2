import { startChat } from "./chat.js";
import { dropSecondClicks } from "./clicks.js";
import { startDialog } from "./dialog.js";
import { keepDraft } from "./draft.js";
import { createEditor } from "./editor.js";
import { startPanes } from "./panes.js";
import { startReplacing } from "./replacing.js";
import { signRequests } from "./requests.js";
import { startResults } from "./results.js";
import { startTerms } from "./terms.js";
import { startTrace } from "./trace.js";

const form = document.querySelector("#program");
const editor = createEditor(form.elements.code);

signRequests();
dropSecondClicks();
startPanes();
startTerms();
startDialog();
startReplacing(form, editor, keepDraft(form, editor));
startResults(form, editor);
startTrace();
startChat(form);

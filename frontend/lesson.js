import { expiredAccount, reloadWhenSomeoneSignsIn } from "./account.js";
import { startChat } from "./chat.js";
import { startDialog } from "./dialog.js";
import { startDownload } from "./download.js";
import { keepDraft } from "./drafts/page.js";
import { ProgramEditor } from "./files/editors.js";
import { startFileTabs } from "./files/tabs.js";
import { startPanes } from "./panes.js";
import { showRunReturnedWith } from "./playing/returning.js";
import { startProject } from "./project.js";
import { startReplacing } from "./replacing.js";
import { signRequests } from "./requests.js";
import { startResults } from "./results.js";
import { startRunning } from "./running.js";
import { startStepping } from "./stepping/panel.js";
import { startTerms } from "./terms.js";
import { startTrace } from "./trace.js";
import { startTrouble } from "./trouble.js";

const form = document.querySelector("#program");
const editor = new ProgramEditor(form);
const draft = keepDraft(form, editor);

// Nobody can type until it is known whose code it would be.
if (expiredAccount) form.querySelector(".away").hidden = false;

reloadWhenSomeoneSignsIn();
signRequests();
startTrouble();
startPanes();
startTerms();
startDialog(draft.kept);
startFileTabs(form, editor, startReplacing(form, editor, draft));
startDownload(form, editor);
startRunning(form, editor);
startResults(editor);
startTrace();
startStepping(editor);
showRunReturnedWith();
startChat(form, editor);
startProject(editor);

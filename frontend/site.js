import { watchAccount } from "./account.js";
import { startCopying } from "./copying.js";
import { actOnce } from "./forms.js";
import { startPlaying } from "./playing/page.js";
import { dropSavedEdits } from "./studio/copies.js";

actOnce();
watchAccount();
startCopying();
startPlaying();
dropSavedEdits();

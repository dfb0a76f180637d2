import { watchAccount } from "./account.js";
import { actOnce } from "./forms.js";
import { dropSavedEdits } from "./studio/copies.js";

actOnce();
watchAccount();
dropSavedEdits();

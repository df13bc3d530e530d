// Every place where we mend Argilla 2.8.0's web UI. patches.py lists the server's, and docs/screen.md names the test
// of each. screen.css mends the layout.

import { mendAnswers } from "./answers.js";
import { whenStarting } from "./argilla.js";
import { mendBulkView } from "./bulk.js";
import { mendCopying } from "./copying.js";
import { keepTypedText } from "./edits.js";
import { mendHubButtons } from "./hub.js";
import { mendKeys } from "./keys.js";
import { linkLeadPage } from "./lead.js";
import { renderAnswers } from "./markdown.js";
import { retryFailedPictures, zoomInPlace } from "./pictures.js";
import { mendQueue } from "./queue.js";
import { mendRequests } from "./requests.js";
import { explainSignOut } from "./session.js";
import { showOutbox } from "./tray.js";

const MENDS = [
  // Answers go through an outbox in the browser, and other requests outlast a break in the connection.
  mendRequests,
  // The screen moves on only from an answer that is saved or safely waiting, and the last one can be taken back.
  mendAnswers,
  // Waiting answers are counted, and refused ones are shown with their text.
  showOutbox,
  // A login that has ended leads to the sign-in page, which says why.
  explainSignOut,
  // Typed text survives a reload, and becomes a draft when its record is left.
  keepTypedText,
  // In the bulk view a text goes to one record, once.
  mendBulkView,
  // The queue starts at its start, drops what has gone to others, comes back to skipped records, and refills.
  mendQueue,
  // Keys act on what has the focus, and number keys work wherever it is.
  mendKeys,
  // Answers show as Markdown with formulas.
  renderAnswers,
  // A click enlarges a picture over the record.
  zoomInPlace,
  // A picture that did not load says so, and is fetched again.
  retryFailedPictures,
  // Copy buttons and the Find similar bar give text, not our HTML.
  mendCopying,
  // The Hub buttons, which cannot work here, give way to the commands that do.
  mendHubButtons,
  // Owners and admins get a link to /lead.
  linkLeadPage,
];

whenStarting(() => {
  for (const mend of MENDS) mend();
});

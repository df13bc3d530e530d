// Argilla's Hub import and export would bypass the stored rows. Show the commands that do those jobs.

import { patch } from "./argilla.js";
import { element } from "./dom.js";

const command = (words) => element("pre", {}, words);
const forShell = (word) => (/^[\w.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export function mendHubButtons() {
  // The home page's import button, which only owners and admins have. screen.css hides it and the example cards.
  patch((options) => options.props?.isExpanded && options.props?.error, {
    mounted() {
      this.$el.classList.add("ws-replaced");
      this.$el.parentElement.before(
        element(
          "div",
          { className: "ws-commands" },
          element("h2", {}, "Add a dataset"),
          "On the server's machine, push a file, a folder or a Hub dataset:",
          command("workspace push TASK SOURCE"),
          "For a small sample of each task:",
          command("workspace push"),
        ),
      );
    },
  });
  patch((options) => options.props?.dataset && options.methods?.closeMiddleware, {
    mounted() {
      const exporting = `workspace export ${forShell(this.dataset.name)} OUT`;
      const commands = element(
        "div",
        { className: "ws-commands" },
        "On the server's machine, write the cleaned dataset to a folder:",
        command(exporting),
        "Or also upload it to the Hub:",
        command(`${exporting} --push-to-hub OWNER/REPO`),
      );
      this.$el.classList.add("ws-replaced");
      this.$el.before(element("details", { className: "ws-export" }, element("summary", {}, "Export"), commands));
    },
  });
}

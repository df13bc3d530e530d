// The way from Argilla's header to the lead's page, and back to that page after signing in.

import { app, patch, withMethod } from "./argilla.js";
import { element } from "./dom.js";

const AFTER_SIGN_IN = "workspace.after-sign-in";

export function linkLeadPage() {
  patch(withMethod("showSelector"), {
    mounted() {
      if (!this.$el.matches?.(".user") || !["owner", "admin"].includes(app.$auth.user?.role)) return;
      const id = this.$route.params.id;
      const href = id ? `/lead?${new URLSearchParams({ id })}` : "/lead";
      this.$el.before(element("a", { className: "ws-lead", href }, "Lead's page"));
    },
  });
  app.$router.afterEach((to) => {
    const search = sessionStorage.getItem(AFTER_SIGN_IN);
    if (search === null || !app.$auth.loggedIn || to.path.startsWith("/sign-in")) return;
    sessionStorage.removeItem(AFTER_SIGN_IN);
    location.assign(`/lead${search}`);
  });
}

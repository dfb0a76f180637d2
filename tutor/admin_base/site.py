from typing import Any

from django.contrib import admin

from tutor.once.decorators import once


class AdminSite(admin.AdminSite):
    site_header = site_title = "Agent Tutor"

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return super().admin_view(once(view), cacheable)

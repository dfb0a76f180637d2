from tutor.studio.admin import course, records

__all__ = ["course", "records"]

from tutor.studio.admin import course, glossary, records

__all__ = ["course", "glossary", "records"]

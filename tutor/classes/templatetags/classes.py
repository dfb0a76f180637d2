"""How classes get on to the home page, whose code may not import them."""

from django import template

from tutor.classes.grid import Grid

register = template.Library()


@register.inclusion_tag("classes/panels.html", takes_context=True)
def class_panels(context: template.RequestContext) -> dict[str, object]:
    user = context.request.user
    if not user.is_authenticated:
        return {}
    joined = []
    for grid in map(Grid, user.classes.all()):
        [row] = grid.rows([user])
        assigned = [pair for pair in zip(grid.columns, row.cells, strict=True) if pair[0].pk]
        joined.append((grid.classroom, assigned))
    return {"joined": joined, "taught": user.classes_taught.all()}

from django.urls import path

from tutor.classes import views

urlpatterns = [
    path("join/<slug:code>/", views.join, name="join"),
    path("classes/<int:id>/", views.show, name="class"),
    path("classes/<int:id>/grid.csv", views.export, name="class_csv"),
    path("classes/<int:id>/link/", views.change_link, name="class_link"),
    path("classes/<int:id>/leave/", views.leave, name="leave_class"),
    path("classes/<int:id>/learners/<int:user_id>/", views.member, name="member"),
    path("classes/<int:id>/learners/<int:user_id>/remove/", views.remove, name="remove_member"),
    path("classes/<int:id>/learners/<int:user_id>/in/<slug:slug>/", views.member, name="member"),
]

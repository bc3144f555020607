"""What joins the lessons into a course: their order, the primer and the glossary."""

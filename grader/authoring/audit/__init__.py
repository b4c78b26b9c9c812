"""`grader audit`: do an exercise's cases catch mistakes?"""

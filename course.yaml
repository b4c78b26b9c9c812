# A sample course on the bundled exercises. docs/course-format.md explains every key.
format: 1
title: {nl: Programmeren 1, en: Programming 1}
timezone: Europe/Brussels
assignments:
  week1:
    title: {nl: Reeksen, en: Sequences}
    exercises: {ducci: 12, polka: 8}
    due: 2027-02-15 22:00
    late: {per_day: 10%, until: 2027-02-18 22:00}
  week2:
    title: {nl: Rekenen met cijfers, en: Working with digits}
    exercises: [cijfersom, delers]
    opens: 2027-02-15 09:00
    due: 2027-02-22 22:00
    counts: best
  examen:
    title: {nl: Examen, en: Exam}
    exercises: {hanoi: 20}
    opens: 2027-06-14 09:00
    due: 2027-06-14 12:00
    feedback: on-release

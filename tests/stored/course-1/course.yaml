format: 1
title: {nl: Programmeren 1, en: Programming 1}
timezone: Europe/Amsterdam
assignments:
  week1:
    title: Rekenen
    exercises: {dubbel: 20}
    opens: 2027-02-08
    due: 2027-02-15 22:00
    late: {per_day: 10%, until: 2027-02-18 22:00}
    counts: best
    feedback: on-release

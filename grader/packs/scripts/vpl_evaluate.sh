#!/bin/bash
# Prepares vpl_execution. VPL deletes the execution files before it runs that, so they are copied first.

<% include "find_python.sh" %>

rm -rf vpl_execution vpl_wexecution .grader
mkdir -m 700 .grader
cp grader.bin .grader/
{
  [ "$VPL_GRADEMAX" ] && printf 'VPL_GRADEMAX=%q\n' "$VPL_GRADEMAX"
  [ "$VPL_MAXTIME" ] && printf 'VPL_MAXTIME=%q\n' "$VPL_MAXTIME"
  cat vpl_environment.sh
} >.grader/variables 2>/dev/null

if base64 -d <vpl_evaluate.cases >.grader/suite.zip && find_python .grader/grader.bin; then
  printf '#!/bin/bash\nexec %q -I -B .grader/grader.bin run "$PWD/.grader"\n' "$(command -v "$python")" >vpl_execution
else
  cat >vpl_execution <<'SCRIPT'
#!/bin/sh
cat <<'RESULT'
<<< last_resort("no-python") >>>
RESULT
SCRIPT
fi
chmod +x vpl_execution

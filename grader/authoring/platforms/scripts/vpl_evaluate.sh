#!/bin/bash
# Prepares vpl_execution. VPL deletes the execution files before it runs that, so they are copied first.

<% include "find_python.sh" %>

rm -rf vpl_execution vpl_wexecution .grader
mkdir -m 700 .grader
cp grader.bin .grader/
if base64 -d <vpl_evaluate.cases >.grader/suite.zip 2>/dev/null && find_python .grader/grader.bin; then
  printf '#!/bin/bash\nexec %q -I -B .grader/grader.bin run "$PWD/.grader"\n' "$(command -v "$python")" >vpl_execution
elif [ -s .grader/suite.zip ] && [ -s .grader/grader.bin ]; then
  cat >vpl_execution <<'SCRIPT'
#!/bin/sh
cat <<'RESULT'
<<< last_resort("no-python") >>>
RESULT
SCRIPT
else
  cat >vpl_execution <<'SCRIPT'
#!/bin/sh
cat <<'RESULT'
<<< last_resort("failed") >>>
RESULT
SCRIPT
fi
chmod +x vpl_execution

<?xml version="1.0" encoding="UTF-8"?>
<quiz>
  <question type="coderunner">
    <name><text><<< title >>></text></name>
    <questiontext format="html"><text><<< statement >>></text></questiontext>
    <generalfeedback format="html"><text></text></generalfeedback>
    <defaultgrade><<< spec.suite.max_score >>></defaultgrade>
    <penalty>0</penalty>
    <hidden>0</hidden>
    <coderunnertype>python3</coderunnertype>
    <prototypetype>0</prototypetype>
    <allornothing>0</allornothing>
    <penaltyregime>0</penaltyregime>
    <precheck>0</precheck>
    <hidecheck>0</hidecheck>
    <showsource>0</showsource>
    <answerboxlines>25</answerboxlines>
    <answerboxcolumns>100</answerboxcolumns>
    <answerpreload><<< starter >>></answerpreload>
    <useace>1</useace>
    <template><<< template >>></template>
    <iscombinatortemplate>1</iscombinatortemplate>
    <allowmultiplestdins>1</allowmultiplestdins>
    <answer></answer>
    <validateonsave>0</validateonsave>
    <language>python3</language>
    <grader>TemplateGrader</grader>
    <cputimelimitsecs><<< spec.seconds >>></cputimelimitsecs>
    <memlimitmb><<< spec.memory_mb >>></memlimitmb>
    <templateparams></templateparams>
    <hoisttemplateparams>1</hoisttemplateparams>
    <extractcodefromjson>0</extractcodefromjson>
    <templateparamslang>None</templateparamslang>
    <templateparamsevalpertry>0</templateparamsevalpertry>
    <templateparamsevald>{}</templateparamsevald>
    <twigall>0</twigall>
    <uiplugin>ace</uiplugin>
    <attachments>0</attachments>
    <attachmentsrequired>0</attachmentsrequired>
    <maxfilesize>102400</maxfilesize>
    <displayfeedback>1</displayfeedback>
    <giveupallowed>0</giveupallowed>
    <testcases>
      <!-- CodeRunner's form wants one test case. The template does not look at it. -->
      <testcase testtype="0" useasexample="0" hiderestiffail="0" mark="1.0000000">
        <testcode><text># See the support files.</text></testcode>
        <stdin><text></text></stdin>
        <expected><text></text></expected>
        <extra><text></text></extra>
        <display><text>HIDE</text></display>
      </testcase>
<% for file, content in support.items() %>
      <file name="<<< file >>>" path="/" encoding="base64"><<< content >>></file>
<% endfor %>
    </testcases>
  </question>
</quiz>

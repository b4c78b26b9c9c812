{% macro counts(tests) -%}
tests="{{ tests | length }}" failures="{{ tests | selectattr("outcome", "eq", "failure") | list | length }}" errors="{{ tests | selectattr("outcome", "eq", "error") | list | length }}"
{%- endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="{{ exercise }}" {{ counts(tests) }} time="0">
{% for name, graded, tests in suites %}
  <testsuite name="{{ name }}" {{ counts(tests) }} skipped="0" time="0">
    <properties>
      <property name="status" value="{{ graded.status }}"/>
      {% if graded.score is not none %}
      <property name="score" value="{{ points(graded) }}"/>
      {% endif %}
      <property name="max_score" value="{{ graded.max_score }}"/>
    </properties>
    {% for test in tests %}
    <testcase classname="{{ exercise }}.{{ name }}" name="{{ test.name }}" file="{{ view.submission }}"{% if test.line %} line="{{ test.line }}"{% endif %} time="0">
      {%- if test.outcome %}<{{ test.outcome }} message="{{ test.message }}">{{ test.text }}</{{ test.outcome }}>{% endif -%}
    </testcase>
    {% endfor %}
    {% if loop.first %}
    <system-out>{{ heading }}</system-out>
    {% endif %}
  </testsuite>
{% endfor %}
</testsuites>

{# Valid under both Ant's schema and Jenkins's. Ant's wants each of these elements, and no attribute on the root.
   The times are fixed, so that a result always gives the same bytes. #}
<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
{% for name, graded, tests in suites %}
  <testsuite name="{{ name or "-" }}" package="{{ exercise }}" id="{{ loop.index0 }}" tests="{{ tests | length }}"
    {{- " " }}failures="{{ tests | selectattr("outcome", "eq", "failure") | list | length }}"
    {{- " " }}errors="{{ tests | selectattr("outcome", "eq", "error") | list | length }}"
    {{- " " }}skipped="0" time="0" timestamp="1970-01-01T00:00:00" hostname="localhost">
    <properties>
      <property name="status" value="{{ graded.status }}"/>
      {% if graded.score is not none %}
      <property name="score" value="{{ points(graded) }}"/>
      {% endif %}
      <property name="max_score" value="{{ graded.max_score }}"/>
      <property name="file" value="{{ view.submission }}"/>
    </properties>
    {% for test in tests %}
    <testcase classname="{{ exercise }}.{{ name }}" name="{{ test.name }}" time="0">
      {%- if test.outcome %}<{{ test.outcome }} type="{{ graded.status }}" message="{{ test.message }}">{{ test.text }}</{{ test.outcome }}>{% endif -%}
    </testcase>
    {% endfor %}
    <system-out>{{ heading if loop.first else "" }}</system-out>
    <system-err/>
  </testsuite>
{% endfor %}
</testsuites>

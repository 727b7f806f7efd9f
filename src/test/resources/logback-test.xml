<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %msg %kvp%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.baton" level="${BATON_TEST_LOG:-WARN}"/>
  <logger name="dev.baton.runs" level="${BATON_TEST_LOG:-ERROR}"/>
  <logger name="dev.baton.events" level="${BATON_TEST_LOG:-ERROR}"/>
  <root level="ERROR">
    <appender-ref ref="console"/>
  </root>
</configuration>

<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %msg %kvp%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.baton" level="${BATON_TEST_LOG:-WARN}"/>
  <root level="ERROR">
    <appender-ref ref="console"/>
  </root>
</configuration>

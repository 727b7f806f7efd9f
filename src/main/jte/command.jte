@param dev.baton.admin.Commands.Report command
@if(command != null)
  <p class="command" role="status" data-key="command-${command.id()}">
    @template.badge(command.status())
    <strong>${command.action()} ${command.node()}</strong>
    <span>${command.result() != null ? command.result() : command.status().equals("pending") ? "It waits for the coordinator." : "It is under way."}</span>
  </p>
@endif

@param Replies.Frame frame
@param java.time.Instant at
@if(at != null)<time datetime="${at.toString()}" title="${Show.utc(at)} UTC">${Show.relative(at, frame.now())}</time>@endif

from track.model import timezone_agent

reply = timezone_agent

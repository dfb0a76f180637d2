from track.model import support_agent

reply = support_agent

"""The SQLAlchemy session of the OpenAI Agents SDK. Its table of sessions holds only their ids and times."""

from forgetdb.data.attachments import Attachment
from forgetdb.tables.libraries.library import Library

LAYOUTS = {
    "openai-agents": Library(
        {"id": "integer", "session_id": "text", "message_data": "text"}, Attachment("", thread="session_id", order="id")
    ),
}

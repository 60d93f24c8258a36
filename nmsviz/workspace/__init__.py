"""One user's open scenes and their edits, free of Streamlit."""

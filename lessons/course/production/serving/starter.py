import callers
from prototype import app  # Replace this line with an app of your own.

if __name__ == "__main__":
    callers.demo(app)

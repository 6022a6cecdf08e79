"""Where on the earth the robot has been."""

from datetime import UTC, datetime

from gpxpy.gpx import GPX, GPXTrack, GPXTrackPoint, GPXTrackSegment


class Track:
    def __init__(self) -> None:
        self.points: list[tuple[float, float, float]] = []  # stamp, latitude, longitude

    def gpx(self) -> str:
        """Nothing, if there never was a fix."""
        if not self.points:
            return ""
        document, track = GPX(), GPXTrack()
        points = [
            GPXTrackPoint(round(north, 8), round(east, 8), time=datetime.fromtimestamp(stamp, UTC))
            for stamp, north, east in self.points
        ]
        track.segments.append(GPXTrackSegment(points))
        document.creator, document.tracks = "afrda", [track]
        return document.to_xml("1.1")

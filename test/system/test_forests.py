import numpy as np
import pytest
from PIL import Image

from afrda_bringup.commands.gps_survey import write_route
from afrda_bringup.commands.photo_folder import read_photos
from afrda_bringup.commands.scenario import Scenario
from afrda_segmentation import InputError
from afrda_simulation.camera_flaws import CameraFlaws
from afrda_simulation.flat.renderer import Renderer
from afrda_simulation.flat.terrain import Terrain
from afrda_simulation.forest import PASSAGE_RADIUS, Forest, generate_forest
from afrda_simulation.gazebo.husky import BASE_HEIGHT, CAMERA, CAMERA_FRAME, ROBOT
from afrda_simulation.gazebo.setting import receiver_of
from afrda_simulation.gazebo.sightings import Sightings, Stance
from afrda_simulation.hazards import Hazard
from afrda_simulation.obstacles import FIGURES, Kind, Obstacle, Obstacles
from afrda_simulation.ros.frames import FIXED
from afrda_simulation.scenery.assets import SCENERY, write_assets
from afrda_simulation.scenery.ditches import opened
from afrda_simulation.scenery.looks import Look
from afrda_simulation.scenery.mesh import sheet
from povnav_planner import Pose
from povnav_planner.geometry import LEVEL
from povnav_planner.navigation.frames import Transforms, camera_mount
from povnav_planner.navigation.route_files import read_route


@pytest.mark.parametrize("seed", range(5))
def test_forests_are_seeded_dense_and_block_the_straight_line(seed):
    forest = generate_forest(seed)
    assert forest == generate_forest(seed) != generate_forest(seed + 1)
    assert forest.trunks_per_100_m2() >= 5
    extras = {Kind.WALL, Kind.LIMB, Kind.DITCH, Kind.ANIMAL}
    assert {one.kind for one in forest.obstacles} == set(Kind) - extras
    for x in (5, 10, 15):
        assert forest.obstacles.gap_to(ROBOT, Pose(x, 0, 0)) < 0


@pytest.mark.parametrize("seed", [1, 2])
def test_hazards_lie_in_the_way_and_leave_a_way(seed):
    forest = generate_forest(seed, hazards=set(Hazard))
    ditches, limbs = (forest.obstacles.of_kind(kind) for kind in (Kind.DITCH, Kind.LIMB))
    line = np.linspace((0, 0), forest.goal, 200)
    assert min(ditches.gap_to(ROBOT, Pose(*point, 0)) for point in line) < 0
    assert limbs and limbs.below(ROBOT.mast_height) == limbs
    assert forest.obstacles.leave_a_way(forest.goal, PASSAGE_RADIUS)
    heights = forest.relief.height(line)
    assert heights[0] == heights[-1] == 0 and heights.min() < -0.5


def test_a_long_forest_has_ground_and_a_clear_trail_to_its_end():
    forest = generate_forest(0, 300)
    seams, _ = forest.relief.profile_under(forest.corners)
    assert seams[-1] > forest.relief.along(forest.corners).max()
    trees = forest.obstacles.of_kind(Kind.TREE)
    assert np.mean([trees.clearance((x, forest.trail.y_at(x))) > 0.55 for x in range(300)]) > 0.95


def test_a_long_trails_texture_coordinates_fit_half_precision(tmp_path):
    assets = write_assets(generate_forest(0, 150), tmp_path)[SCENERY]
    lines = (
        line for one in assets if one.name == "trail" for line in one.mesh.read_text().splitlines()
    )
    uvs = np.loadtxt([line[3:] for line in lines if line.startswith("vt ")])
    assert np.abs(uvs - uvs.astype(np.float16)).max() < 1 / 50


def test_a_ditch_has_square_ends():
    rng = np.random.default_rng(0)
    for _ in range(20):
        ditch = Obstacle(Kind.DITCH, *rng.uniform((-1, -1, 0.2, 0.3, 0), (1, 1, 1, 4, 6)))
        assert ditch.distance(ditch.outline) == pytest.approx(0, abs=1e-9)
        frame, beyond = Pose(ditch.x, ditch.y, ditch.yaw), rng.uniform(-0.1, 1)
        corner_to_corner = (
            (ditch.length + ROBOT.length) / 2 + beyond,
            ditch.radius + ROBOT.width / 2 - 0.15,
        )
        pose = Pose(*frame.to_world(corner_to_corner), ditch.yaw)
        assert Obstacles([ditch]).gap_to(ROBOT, pose) == pytest.approx(beyond, abs=0.01)
        assert Obstacles([ditch]).clearance((ditch.x, ditch.y)) < 0


def test_a_limb_starts_at_its_elevation_and_spares_a_lower_robot():
    limbs = Obstacles([Obstacle(Kind.LIMB, 0, 0, 0.05, 2, elevation=0.6)])
    assert np.unique(limbs.prisms[..., 2]) == pytest.approx([0.6, 0.7])
    assert limbs.below(0.65).gap_to(ROBOT, Pose(0, 0, 0)) < 0
    assert not limbs.below(0.55)


def test_a_hole_in_the_ground_is_the_ditch_and_no_more():
    rng, grid = np.random.default_rng(0), np.linspace(-5, 5, 7)
    points = np.stack(np.broadcast_arrays(grid, grid[:, None], 0.0), axis=-1)
    for _ in range(20):
        ditch = Obstacle(Kind.DITCH, *rng.uniform((-1, -1, 0.2, 0.3, 0), (1, 1, 1, 4, 6)))
        ground = opened(sheet(points, points[..., :2] / 7), ditch)
        a, b, c = ground.vertices[ground.triangles].transpose(1, 0, 2)
        area = np.cross(b - a, c - a)[:, 2].sum() / 2
        assert area == pytest.approx(100 - 2 * ditch.radius * ditch.length)
        assert ditch.distance((a + b + c)[:, :2] / 3).min() > -1e-9
        assert ground.uvs == pytest.approx(ground.vertices[:, :2] / 7)


def test_only_an_obstacle_in_plain_view_can_be_missed():
    rock, log = Obstacle(Kind.ROCK, 2.5, 0.8, 0.3), Obstacle(Kind.LOG, 3, -0.9, 0.15, 1.0, 1.5)
    hidden, behind = Obstacle(Kind.BUSH, 3.6, 1.2, 0.2), Obstacle(Kind.TREE, -2, 0, 0.3)
    forest = Forest(0, (5, 0), generate_forest(0).trail, Obstacles([rock, log, hidden, behind]))
    sightings, pose = Sightings(forest, CAMERA), Pose(0, 0, 0)
    sightings.judge(
        Renderer(CAMERA, ROBOT).render(Obstacles([rock]).prisms, Terrain(), pose, LEVEL),
        Stance(pose, 0, LEVEL),
    )
    missed = {kind: counts["missed"] for kind, counts in sightings.by_kind().items()}
    assert missed == {"rock": 0, "log": 1}


def test_tf_gives_the_mount_that_gazebo_renders_from():
    transforms = Transforms()
    for child, (parent, place, turn) in FIXED.items():
        transforms.add(parent, child, place, turn, None)
    mount = camera_mount(transforms, "base_link", CAMERA_FRAME, BASE_HEIGHT, 0.0)
    assert mount == pytest.approx({axis: getattr(CAMERA, axis) for axis in mount}, abs=1e-6)


def test_the_surveys_route_lies_where_the_receiver_finds_the_trail(tmp_path):
    forest = generate_forest(3, 60)
    write_route(forest, tmp_path / "route.gpx")
    route, receiver = read_route(tmp_path / "route.gpx"), receiver_of(forest.seed)
    for x, waypoint in zip((25, 50, 60), route, strict=True):
        here = receiver.place((x, forest.trail.y_at(x)))
        assert here.to_metres(waypoint) == pytest.approx(0, abs=0.05)


def test_a_flawed_camera_smears_sideways_by_the_turn_and_its_exposure_drifts():
    flaws, dot = CameraFlaws(500, np.random.default_rng(0)), np.zeros((21, 21, 3), np.uint8)
    dot[10, 10] = 180
    for turn_rate, columns in ((0, 1), (-0.5, 5), (0.9, 9)):
        lit = flaws.spoil(dot, turn_rate, 0).any(axis=2)
        assert lit.sum() == lit[10].sum() == columns
    levels = np.array([int(flaws.spoil(dot, 0, time).max()) for time in np.arange(0, 60, 0.1)])
    assert np.ptp(levels) > 50 and np.abs(np.diff(levels)).max() < 6


def save(path, colour, size=(40, 60), figure=None):
    path.parent.mkdir(exist_ok=True)
    image = Image.new("RGBA" if figure else "RGB", size, (0, 0, 0, 0) if figure else colour)
    if figure:
        image.paste((*colour, 255), figure)
    image.save(path)


def test_photographs_dress_a_forest_and_cutouts_fill_their_footprints(tmp_path):
    save(tmp_path / "Ground/moss é.JPG", (10, 120, 10))
    save(tmp_path / "people/tall.png", (200, 0, 0), figure=(10, 5, 26, 55))
    save(tmp_path / "people/squat.png", (200, 0, 0), figure=(5, 20, 35, 55))
    save(tmp_path / "animals/dog.png", (90, 60, 0), figure=(2, 30, 38, 55))
    forest, rng = Scenario(photos=tmp_path).forest(0, Look.SUMMER), np.random.default_rng(0)
    textures = forest.photos.textures(rng)
    assert set(textures) == {"floor", "trail"}
    assert textures["floor"].mean(axis=(0, 1), dtype=float) == pytest.approx((10, 120, 10), abs=3)
    assert forest.obstacles.of_kind(Kind.ANIMAL)
    for one in forest.obstacles.of_kind(Kind.ANIMAL, *FIGURES):
        _, mesh = forest.photos.cutout_for(one, rng)
        assert -0.1 < one.distance(mesh.vertices[:, :2] + (one.x, one.y)).max() < 0.15
        assert mesh.vertices[:, 2].min() == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(
    ("name", "complaint"),
    [("moss.png", "is in none of ground/"), ("people/a.png", "transparent"), ("a.gif", "0 images")],
)
def test_a_misplaced_or_unfit_photograph_is_named(tmp_path, name, complaint):
    save(tmp_path / name, (1, 2, 3))
    with pytest.raises(InputError, match=complaint):
        read_photos(tmp_path)
